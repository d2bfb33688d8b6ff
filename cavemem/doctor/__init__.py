"""Checks that the whole loop works, and repairs of what is ours."""
