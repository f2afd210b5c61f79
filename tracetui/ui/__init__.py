"""The debugger's screen.

A key changes the `State` (keys, navigation), the `Session` fetches what the new state needs (session, jobs),
and `views` draw the state as lines of text. Only `app` and `canvas` know about Textual.
"""
