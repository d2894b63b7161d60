"""SynAttr, the generator of labelled text strips."""
