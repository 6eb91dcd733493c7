"""Pictures as inline SVG, with no script."""
