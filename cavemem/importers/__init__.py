"""Reading what other programs wrote: the IDEs' transcripts, and other memory tools' databases."""
