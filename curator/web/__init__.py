"""The ASGI app: its gate, its routes, the player and shared widgets."""
