infodim_folder(report infodim_store)
