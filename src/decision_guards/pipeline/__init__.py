"""One turn of an agent. The wrapper, the middleware, the nodes, the callbacks and the backtest all go through here.

1. ``turn.before_model``: a guard may nudge the model or end the run.
2. ``turn.after_model``: a final reply is judged, or each call goes to step 3.
3. ``admission.admit``: repair, the guards' verdicts, a person's review.
4. ``results.run_tool``: run, mask, classify, retry.
"""
