"""The reproduction table: each published number beside ours, with its tolerance and its role."""
