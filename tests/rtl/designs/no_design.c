/* A shared object that is not a module. */
const int something_else = 1;
