"""What the Acton programs of these tests substitute for each version."""

# The type and the Env attribute of the capability of acton.rts,
# and the line that opens an actor's initial statements.
SYNTAX = {
    "0.33.0": {"type": "EnvRTS", "attribute": "rts", "start": "action def __startup__():"},
    "0.29.1": {"type": "SysCap", "attribute": "syscap", "start": "if True:"},
}
