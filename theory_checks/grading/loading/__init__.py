"""From a student's files to a function. All of it but `script` runs inside the sandbox."""
