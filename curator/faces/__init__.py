"""Finding, tracking, aligning and cropping faces, and suggesting frames."""
