from vision.watcher.released import Track as Track
