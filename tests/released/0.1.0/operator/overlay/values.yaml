# -- What the sign at the gate says.
sign: Welcome
