"""All that knows MultiWOZ."""
