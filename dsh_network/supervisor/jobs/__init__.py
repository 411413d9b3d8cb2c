"""One job function for each verb."""
