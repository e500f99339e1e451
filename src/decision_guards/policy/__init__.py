"""What the gate weighs a call by: the team's rules, the journal's facts, the request and a decider's answers."""
