"""Why does the agent not remember this?"""
