infodim_folder(report clerical infodim_store)
