"""Who should read with whom: the strategies of Gommers 2024, their simulation, and advice."""
