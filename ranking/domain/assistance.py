"""What a model's predictions say about the labelling."""
