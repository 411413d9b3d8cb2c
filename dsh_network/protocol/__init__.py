"""What the parts say to each other and to callers. No I/O."""

VERSION = "0.1.0"
