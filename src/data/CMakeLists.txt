infodim_folder(data numeric infodim_lattice infodim_files ZLIB::ZLIB)
