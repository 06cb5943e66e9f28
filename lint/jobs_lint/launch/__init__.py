"""What a container runs.

env and $(VAR) → shell → launcher → nodes, processes, rank and address → rules
"""
