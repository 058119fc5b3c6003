"""Groups posts into stories, names the stories and scores their threat."""
