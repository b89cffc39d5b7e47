/* A library of a firmware's own. */
int helper_count(void);

int helper_count(void)
{
    static int count;

    return ++count;
}
