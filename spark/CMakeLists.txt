# The driver that --cluster submits. It needs Spark only to compile, so `./dev spark` builds it.
set(SPARK_ENV ${PROJECT_SOURCE_DIR}/.env/spark CACHE PATH "A conda environment with pyspark and a JDK")
file(GLOB sources CONFIGURE_DEPENDS quern/*.java)
set(jar ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/quern-spark.jar)
set(classes ${CMAKE_CURRENT_BINARY_DIR}/classes)

add_custom_command(OUTPUT ${jar}
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${classes}
  COMMAND ${SPARK_ENV}/bin/javac --release 11 -proc:none -Xlint:all,-path,-classfile -Werror
          -classpath "${SPARK_ENV}/lib/python3.13/site-packages/pyspark/jars/*" -d ${classes} ${sources}
  COMMAND ${SPARK_ENV}/bin/jar --create --file ${jar} -C ${classes} .
  DEPENDS ${sources}
  VERBATIM)
add_custom_target(quern-spark DEPENDS ${jar})
