"""CEL, as policies use it. Only this imports the CEL library, and only a policy with an expression imports this."""
