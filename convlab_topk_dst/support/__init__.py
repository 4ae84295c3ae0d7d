"""What every layer needs: safe writing, checks of settings, and the Hub's errors."""
