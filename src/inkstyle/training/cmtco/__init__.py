"""CMT-Co (Zhang et al., ACCV 2022): contrastive pre-training for handwriting, and the recogniser built on it."""
