"""The debugger's screen.

A key changes the `State` (keys, navigation), the `Session` fetches what the new state needs (session, jobs),
and `views` draw the state as lines of text. Only `app` and `canvas` know about Textual.
"""

import os

# Nothing here is animated, so a frame is drawn only on a change. At Textual's 60 a second, a key that
# follows another change would wait up to 16 ms for its turn.
os.environ.setdefault("TEXTUAL_FPS", "250")
