"""What texts have in common, without any label. scikit-learn is imported late, since it takes a second."""
