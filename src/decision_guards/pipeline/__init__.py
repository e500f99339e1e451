"""Orders the guards for a turn. The wrapper, the middleware, the nodes and the callbacks all go through here.

loop check → model → repair → gate → (review) → tool → mask → classify (retry) → model … → reflect
"""
