"""The settings page, the search panel and the tool cards, and the routes behind them, for dsh and the console."""
