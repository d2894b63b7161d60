"""The character detector: Deformable DETR on the TaCo encoder."""
