"""The test loop, and the ways into it: simulate, replay, trace, score, or answer in person."""
