class Refusal(ValueError):
    """Input that irlab turns down. The message names the cause and is shown to the user as is."""
