import streamlit as st

st.title("Checks")
