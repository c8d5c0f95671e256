perilune_add_subfolders()
