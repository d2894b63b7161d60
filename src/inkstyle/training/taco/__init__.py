"""TaCo: textual attribute recognition by contrastive learning (Nie et al., AAAI 2023)."""
