find_package(SQLite3 REQUIRED)

quern_library(quern_files quern_exec quern_formats SQLite3::SQLite3)
