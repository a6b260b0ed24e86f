infodim_folder(data infodim_ising)
