"""Result tables: what each holds, their form on disk, and the words for their names."""
