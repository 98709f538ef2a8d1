"""Nothing is guessed to be a file any more. This stays until its user has moved."""

named_by = stamps = digests = lambda *_: {}
