"""The hook process: from an event in an IDE to a record and a reply."""
