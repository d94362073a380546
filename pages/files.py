import streamlit as st

st.title("Files")
