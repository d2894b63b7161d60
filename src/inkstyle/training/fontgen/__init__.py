"""Drawing text in the style of a sample: DG-Font, with TaCo's encoder as its discriminator."""
