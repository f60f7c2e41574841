"""Results as people and programs read them: terminal, JUnit, HTML and plots."""
