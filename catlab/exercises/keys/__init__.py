"""The answer keys, one module per lesson. Looking is allowed, but trying first teaches more."""
