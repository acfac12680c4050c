"""The labs of docs/course/, and their graders. docs/course/instructors.md explains them."""
