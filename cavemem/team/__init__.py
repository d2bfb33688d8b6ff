"""Team memory on PostgreSQL. Each member keeps their local store; this keeps it in step."""
