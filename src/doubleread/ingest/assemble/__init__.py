"""Step 3: rows gathered into episodes, with the programme's decisions and the development set."""
