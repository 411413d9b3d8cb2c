"""The DeepSeek Harness plugin: the folder that dsh links, the shim that it runs, and the Python host behind that."""
