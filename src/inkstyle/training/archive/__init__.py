"""Teaching the handwriting reader the hands of a user's documents."""
