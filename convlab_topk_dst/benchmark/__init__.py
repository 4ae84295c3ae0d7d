"""Speed against the published trackers, and cost under strain."""
