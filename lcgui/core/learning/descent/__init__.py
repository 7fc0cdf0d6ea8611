"""What every solver builds on. It knows no model, and no particular solver.

Read it in this order: `objective`, `step_size`, `stepping`, `declaration`, and then the rest.
"""
