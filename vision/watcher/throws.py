from vision.watcher.released import pick_out as pick_out
