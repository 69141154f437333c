find_library(TREE_SITTER libtree-sitter.a REQUIRED)
find_path(TREE_SITTER_INCLUDE tree_sitter/api.h REQUIRED)

set(grammar ${PROJECT_SOURCE_DIR}/node_modules/tree-sitter-javascript/src)
add_library(javascript_grammar STATIC ${grammar}/parser.c ${grammar}/scanner.c)
target_include_directories(javascript_grammar PRIVATE ${grammar})
target_include_directories(javascript_grammar SYSTEM INTERFACE ${TREE_SITTER_INCLUDE})
target_link_libraries(javascript_grammar INTERFACE ${TREE_SITTER})

quern_library(quern_optimize quern_plan javascript_grammar)
